"""What each comma, semicolon, colon and dash is for."""

import random
import re

import pytest

import grandma_lib as gl
from grandma_lib.trees.constructions import COMMA_PATTERNS, RULES, constructions
from grandma_lib.trees.tree import flatten, shuffle
from tests.support import ROOT


def constructions_of(tree, mark=","):
    return gl.concordance([tree], mark)["construction"].tolist()


def clause(subject, verb):
    return f"(S (NP-SBJ (PRP {subject})) (VP (VBD {verb})))"


def noun(word):
    return f"(NP (NN {word}))"


CAME, SAW, LEFT = clause("I", "came"), clause("I", "saw"), clause("we", "left")
TEA, CAKE, JAM = noun("tea"), noun("cake"), noun("jam")
WHICH = "(SBAR (WHNP (WDT which)) (S (VP (VBD hurt))))"
AND = "(, ,) (CC and)"
COMMAS = {
    f"(NP {TEA} (, ,) {CAKE} {AND} {JAM})": ["list", "serial comma"],
    f"(NP (NP {TEA} (, ,) {CAKE}) {AND} {JAM})": ["list", "serial comma"],
    f"(NP {TEA} (, ,) (NP {CAKE} {AND} {JAM}))": ["list", "serial comma"],
    f"(NP {TEA} {AND} {CAKE} {AND} {JAM})": ["list", "serial comma"],
    f"(NP (NP {TEA} {AND} {CAKE}) {AND} {JAM})": ["list", "serial comma"],
    f"(NP {TEA} {AND} (NP {CAKE} {AND} {JAM}))": ["list", "serial comma"],
    f"(NP {TEA} {AND} {JAM})": ["joined phrases"],
    f"(NP (NP (JJ hot) (, ,) (JJ sweet) (NN tea)) {AND} {JAM})": ["list", "joined phrases"],
    f"(S {CAME} (, ,) {SAW} (, ,) {LEFT})": ["splice", "splice"],
    f"(S {CAME} (, ,) {SAW} {AND} {LEFT})": ["list", "serial comma"],
    f"(S {CAME} (, ,) (CC but) {LEFT})": ["joined clauses"],
    f"(S (ADVP (RB Later)) (, ,) {CAME} {AND} {LEFT})": [
        "opening phrase or clause",
        "joined clauses",
    ],
    f"(S (INTJ (UH Well)) (, ,) {CAME})": ["interjection"],
    "(S (NP (NP (NNP Al)) (, ,) (NP (NN cook))) (, ,) (VP (VBD ate)))": ["apposition"] * 2,
    "(S (NP (NP (NNP Al)) (, ,) (NP (NN cook)) (, ,)) (VP (VBD ate)))": ["apposition"] * 2,
    "(S (VP (VB Eat)) (, ,) (NP-VOC (NNP Al)))": ["vocative"],
    "(S (NP (NNP Al)) (, ,) (ADVP (RB however)) (, ,) (VP (VBD ate)))": ["aside"] * 2,
    f"(S (NP (PRP He)) (VP (VBD resigned) (, ,) {WHICH}))": ["relative clause"],
    f"(S (`` ``) {CAME} (, ,) ('' '') (NP (PRP he)) (VP (VBD said)))": ["quotation"],
    f'(S (" ") {CAME} (, ,) (" ") (NP (NNP Al)) (VP (VBD wheezed)))': ["quotation"],
    f"(SQ {CAME} (, ,) (SQ (VBD did) (RB n't) (NP (PRP I))) (. ?))": ["tag question"],
    "(ADJP (RB very) (, ,) (RB very) (JJ long))": ["repetition"],
    "(NP (NNP May) (CD 4) (, ,) (CD 1990))": ["date or place"],
    "(S (NP (PRP He)) (VP (VBD left) (, ,) (S (NP (-NONE- *)) (VP (VBG smiling)))))": [
        "closing phrase"
    ],
    f"(S (NP (PRP He)) (VP (VBD left) (, ,) (SBAR (IN because) {CAME})))": ["closing clause"],
    f"(S (NP (NN Truth)) (VP (VBZ is) (, ,) (SBAR {CAME})))": ["subject or complement"],
    "(FRAG (ADVP (RB Sincerely)) (, ,))": ["other"],
}


@pytest.mark.parametrize("tree", COMMAS)
def test_the_concordance_names_each_comma(tree):
    assert constructions_of(gl.read_tree(tree)) == COMMAS[tree]


def test_each_construction_has_a_ready_pattern_that_finds_just_its_commas():
    trees = list(map(gl.read_tree, COMMAS))
    commas = gl.concordance(trees, ",")
    assert set(commas["construction"]) == set(COMMA_PATTERNS.values())
    for pattern, construction in COMMA_PATTERNS.items():
        expected = commas[commas["construction"] == construction]
        assert gl.search(trees, f"@{pattern}").locations() == expected.locations()
    assert gl.search(trees, "@relative")["match"].tolist() == ["which hurt"]


@pytest.mark.parametrize("parser", ["masc", "base"])
@pytest.mark.parametrize(
    "text",
    [
        'She said, "I am tired."',
        '"I am tired," Mary sighed.',
        "“I am tired,” Mary sighed.",
        "'I am tired,' Mary sighed.",
        '"I am tired", she said.',
        '"Come here," said the old man.',
        '"No," he snapped.',
        '"I think," she said, "that we are lost."',
        'He turned and whispered, "Run."',
        'Tom groaned, "We are late again."',
        '"I am tired. I want to go home," she moaned.',
        '"We won," the coach told reporters.',
        'The sign read, "No parking."',
        "I am tired, she said.",
    ],
)
def test_quotations_are_found_whatever_the_quotes_and_the_verb(text, parser):
    assert set(constructions_of(gl.parse(text, parser=parser))) == {"quotation"}


@pytest.mark.parametrize("parser", ["masc", "base"])
@pytest.mark.parametrize(
    "text",
    [
        'I liked "Alien," "Jaws," and "Rocky."',
        'I liked "Alien", "Jaws", and "Rocky".',
        "We read “Emma,” “Persuasion,” and “Dracula” last year.",
        "It is neither funny, nor sad, nor clever.",
        "We bought bread, and cheese, and ham.",
        "You can walk, or swim, or fly.",
        "I thank my parents, Ruth, and Omar.",
        "She opened the door, took off her coat, and sat down.",
        "The plot is slow, silly, and far too long.",
    ],
)
def test_serial_commas_are_found(text, parser):
    assert constructions_of(gl.parse(text, parser=parser)) == ["list", "serial comma"]


@pytest.mark.parametrize("parser", ["masc", "base"])
@pytest.mark.parametrize(
    "text",
    [
        "The film is long, very long, but worth it.",
        "It was good, really good, and cheap.",
        "The film is long, very long, and I loved it.",
        "nearly surreal , dabbling in french , this is no simple movie , and you'll be taking a "
        "risk if you choose to see it .",
        "Make no mistake, this is no simple movie, and you'll be taking a risk.",
        "When it rained, we left, and they stayed.",
        "I met Ann, who cooks, and her brother.",
        "I met Ann, my cook, and went home.",
        "He bought a long, dull book, and a pen.",
        'If you liked "Alien," you will love this, and so will I.',
    ],
)
def test_two_joined_things_have_no_serial_comma(text, parser):
    assert not {"serial comma", "quotation"} & set(constructions_of(gl.parse(text, parser=parser)))


@pytest.mark.parametrize(
    ("text", "mark", "expected"),
    [
        ("I came; she left.", ";", ["linked clauses"]),
        ("I came; but she left.", "semicolon", ["joined clauses"]),
        ("We saw Leeds, England; Cork, Ireland; and Rome.", ";", ["list", "list"]),
        ("He wanted one thing: sleep.", ":", ["elaboration"]),
        ("The reason is simple: nobody came.", ":", ["linked clauses"]),
        ('She said: "Go home."', ":", ["quotation"]),
        ("Subject: lunch on Friday", ":", ["heading"]),
        ("Dear Ann:", ":", ["vocative"]),
        ("The film—his last—failed.", "—", ["aside", "aside"]),
        ("It is long -- and dull.", "dash", ["joined phrases"]),
        ('"But I thought--"', "dash", ["interruption"]),
        ("- two eggs", "dash", ["item marker"]),
        ("Read pages 4 – 9 tonight.", "dash", ["hyphen or range"]),
        ("Add a dash of salt.", "dash", []),
        ("I came!", "!", [""]),
    ],
)
def test_semicolons_colons_and_dashes_are_named(text, mark, expected):
    assert constructions_of(gl.parse(text), mark) == expected


def test_every_mark_of_any_tree_gets_a_name():
    generator = random.Random(0)
    leaves = [leaf for tree in COMMAS for leaf in gl.read_tree(tree).leaves()]
    leaves += [gl.Tree(":", word=mark) for mark in [*';:-—"“”.', "--"] * 4]
    leaves = [leaf for leaf in leaves if leaf.label != "-NONE-"]
    labels = "S NP VP SBAR PP ADJP FRAG UCP PRN INTJ SQ".split()
    for _ in range(500):
        nodes = generator.choices(leaves, k=generator.randint(1, 12))
        for _ in range(6):
            start = generator.randrange(len(nodes))
            end = start + generator.randint(1, 4)
            nodes[start:end] = [gl.Tree(generator.choice(labels), tuple(nodes[start:end]))]
        tree = gl.Tree("ROOT", tuple(nodes))
        marks = sum(gl.kind_of(token) in RULES for token in tree.tokens())
        for shape in (tree, flatten(tree), shuffle(tree)):
            assert len(constructions(shape)) == marks


def test_a_word_may_hold_a_no_break_space():
    tree = gl.read_tree("(S (UH oh\xa0oh) (, ,) (NP (PRP I)) (VP (VBD left)))")
    assert constructions_of(tree) == ["interjection"]


def test_the_manual_defines_every_construction_and_pattern():
    manual = (ROOT / "docs/constructions.md").read_text("utf-8")
    rows = set(re.findall(r"(?m)^\| ([a-z ]+) \|", manual))
    assert {name for rules in RULES.values() for name, _ in rules} <= rows
    assert set(re.findall(r"`@(\w+_comma)`", manual)) == set(COMMA_PATTERNS)
