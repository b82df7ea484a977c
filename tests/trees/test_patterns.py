"""Patterns, against a plain reading of each relation."""

import random
import re

import pytest

import grandma_lib as gl
from grandma_lib.trees.matching import matching_positions
from grandma_lib.trees.patterns import read_pattern

JAM = gl.read_tree(
    "(ROOT (S (INTJ (UH Well)) (, ,) (NP (NN tea) (, ,) (NN cake) (, ,) (CC and) (NN jam)) "
    "(VP (VBD came)) (. !)))"
)


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ('"," !> NP', 1),
        ('"," !. CC', 2),
        ('cake . ","', 1),
        ('"," < ","', 3),
        ('NP << ("," !> NP)', 0),
        ('"!" , came', 1),
        ("NP < PP | < CC | < VP", 1),
        ("NN [$. CC | $, CC] ; UH", 2),
        ('NN !$. ","|CC', 1),
        ("NP < !NN", 1),
        ('i@"WELL" >> S # a remark', 1),
        ("@ noun /^NN/; @noun , CC", 1),
        ("S < NP=n < VP=v : =n . =v", 1),
        ("NP < NN=a < (CC . =a)", 1),  # only the last NN will do for `a`
        ("N(0,2) < CC", 1),
        ("@list_comma|@serial_comma > @NP", 2),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_counts(pattern, count):
    assert len(gl.search([JAM], pattern)) == count


def random_tree(rng, depth=0):
    if depth > 3 or (depth and rng.random() < 0.4):
        return gl.Tree(
            *rng.choice([("T", (), "x"), ("T", (), "y"), (",", (), ","), (".", (), "!")])
        )
    children = tuple(random_tree(rng, depth + 1) for _ in range(rng.randint(1, 3)))
    return gl.Tree(rng.choice("AB"), children)


def paths_of(tree, path=()):
    """Each node's name, by the child numbers that lead to it."""
    found = {path: tree.label} | ({} if tree.word is None else {(*path, 0): tree.word})
    for i, child in enumerate(tree.children):
        found |= paths_of(child, (*path, i))
    return found


def plain_relations(paths):
    words = [path for path in paths if (*path, 0) not in paths]
    covers = {p: [i for i, word in enumerate(words) if word[: len(p)] == p] for p in paths}
    size = {p: sum(other[:-1] == p for other in paths if other) for p in paths}

    def above(a, b):
        return len(a) < len(b) and b[: len(a)] == a

    def parent(a, b):
        return bool(b) and b[:-1] == a

    def sisters(a, b):
        return bool(a and b) and a != b and a[:-1] == b[:-1]

    downward = {
        "<": parent,
        "<<": above,
        "<,": lambda a, b: parent(a, b) and b[-1] == 0,
        "<2": lambda a, b: parent(a, b) and b[-1] == 1,
        "<-": lambda a, b: parent(a, b) and b[-1] == size[a] - 1,
        "<-2": lambda a, b: parent(a, b) and b[-1] == size[a] - 2,
        "<:": lambda a, b: parent(a, b) and size[a] == 1,
        "<<,": lambda a, b: above(a, b) and covers[a][0] == covers[b][0],
        "<<'": lambda a, b: above(a, b) and covers[a][-1] == covers[b][-1],
        "<<:": lambda a, b: above(a, b) and covers[a] == covers[b],
    }
    onward = {
        ".": lambda a, b: covers[a][-1] + 1 == covers[b][0],
        "..": lambda a, b: covers[a][-1] < covers[b][0],
        "$.": lambda a, b: sisters(a, b) and a[-1] + 1 == b[-1],
        "$..": lambda a, b: sisters(a, b) and a[-1] < b[-1],
    }
    found = downward | onward | {"$": sisters}
    for relations, old, new in ((downward, "<", ">"), (onward, ".", ",")):
        for name, holds in relations.items():
            found[name.replace(old, new)] = lambda a, b, holds=holds: holds(b, a)
    return found


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.filterwarnings("ignore")
def test_each_relation_agrees_with_brute_force(seed):
    rng = random.Random(seed)
    tree = random_tree(rng)
    paths = paths_of(tree)
    relations = plain_relations(paths)
    phrases = [path for path in paths if (*path, 0) in paths]  # and tags

    def named(name, seen_from=None, relation=""):
        """A comma's word is seen only from its own tag."""
        fitting = [path for path in paths if paths[path] == name]
        own = (*seen_from, 0) if relation.startswith("<") else None
        return [p for p in fitting if p in phrases or name != "," or p == own]

    for first in relations:
        for _ in range(6):
            a, b, c = rng.choices(["A", "B", "T", "x", ",", "!"], k=3)
            second = rng.choice(list(relations))
            no, name = rng.choice(["", "!"]), rng.choice(["", "=n"])
            expected = {
                phrases.index(x if x in phrases else x[:-1])
                for x in named(a)
                if bool(no)
                != any(
                    relations[first](x, y)
                    and any(relations[second](y, z) for z in named(c, y, second))
                    for y in named(b, x, first)
                )
            }
            pattern = f'"{a}" {no}{first} ("{b}"{name} {second} "{c}")'
            assert matching_positions(tree, read_pattern(pattern, {})) == sorted(expected), pattern


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("", "is empty"),
        (None, "is empty"),
        ("NP <", "it ends where a label or a word should be"),
        ("NP < (PP", "where a closing ) should be"),
        ("NP PP", "it has 'PP' where a relation such as < should be"),
        ('NP . ",', 'a " is never closed'),
        ("NP . ,", "put a mark in quotes"),
        ("/(/", "in the regular expression /(/, missing )"),
        ("NP <<# NN", "NP << /^NN/"),
        ("NP $+ VP", "Write $. for it"),
        ("NP <<- NN", "Write <<' for it"),
        ("NP <> VP", "there is no relation <>"),
        ("NP < =n", "no node before =n"),
        ("@splice", "Did you mean 'splice_comma'"),
        ("(" * 200, "levels deep"),
        ("/(a|aa)+(a|aa)+(a|aa)+\\1b/", "takes over a second"),
    ],
)
def test_a_bad_pattern_gets_its_cause(pattern, cause):
    with pytest.raises(gl.GrandmaError, match=re.escape(cause)):
        gl.search([gl.Tree("X", word="b" + "a" * 90)], pattern)


@pytest.mark.parametrize(
    ("pattern", "hint"), [("NP-SBJ", "roles=True"), ('"!" > S', re.escape('(__ < "!")'))]
)
def test_a_search_that_cannot_succeed_says_why(pattern, hint):
    with pytest.warns(gl.GrandmaWarning, match=hint):
        assert gl.search([JAM], pattern).empty


TAGGED = gl.read_tree(
    "(S (NP-SBJ (NP (NN a)) (NP (NN a))) (PP-TMP (IN at) (NP=2 (NN b))) (PPX (NN c)))"
)
FRENCH = gl.read_tree("(NP-SUJ##h=1## (DET##g=m## le) (NC##lem=chien|g=m## chien))")


@pytest.mark.parametrize(
    ("tree", "pattern", "labels"),
    [
        (TAGGED, "@NP|PP", ["NP-SBJ", "NP", "NP", "PP-TMP", "NP=2"]),
        (TAGGED, '@S|"PP"', ["S", "PP-TMP"]),
        (TAGGED, "S|PP", ["S"]),
        (TAGGED, "!@NP|PP > S", ["PPX"]),
        (TAGGED, "__=a $. ~a", ["NP"]),
        (TAGGED, "NN < (__=word . ~word)", ["NN"]),
        (TAGGED, "@PP > _ROOT_", ["PP-TMP"]),
        (FRENCH, "@NP < NC", ["NP-SUJ##h=1##"]),
        (FRENCH, "/^NC$/", ["NC##lem=chien|g=m##"]),
        (FRENCH, "/g=m/ !. NC", ["NC##lem=chien|g=m##"]),
    ],
)
def test_tregexs_categories_and_links_and_labels_with_morphology(tree, pattern, labels):
    assert list(gl.search([tree], pattern)["label"]) == labels


@pytest.mark.parametrize("pattern", ["NP < ~a", "NP=a < @~a", "@/^N/", "NP ?< PP", "NP <... {NN}"])
def test_tregex_that_cannot_be_matched_is_refused(pattern):
    with pytest.raises(gl.GrandmaError, match="not a tgrep pattern"):
        gl.search([TAGGED], pattern)
