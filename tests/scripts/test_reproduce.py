"""scripts/reproduce.py, against a local server and a small study of its own."""

import hashlib
import re
import subprocess
import zipfile

import pandas as pd
import pytest
import reproduce
import torch
from study_plans import blocks, controls, corpora, data_sets, running
from study_plans.tree_lstm import ChildSum

import grandma_lib as gl
from grandma_lib.core.downloads import Download
from grandma_lib.core.settings import settings_for
from tests.support import ROOT, corpus_of

POSTS = "class,id,text\n" + "".join(
    f"{('sarc', 'notsarc')[i % 2]},{i},Post number {i // 2} of {i}{'!.'[i % 2]}\n"
    for i in range(120)
)


@pytest.fixture
def serve(server, monkeypatch):
    """Point a data set at local copies of its files, which are given in order."""
    address, folder = server

    def serve(name, *contents):
        data_set = data_sets.DATA_SETS[name]
        downloads = []
        for original, content in zip(data_set.downloads, contents, strict=True):
            file = original.url.rsplit("/", 1)[1]
            data = content.encode() if isinstance(content, str) else content
            (folder / file).write_bytes(data)
            downloads.append(Download(f"{address}/{file}", hashlib.sha256(data).hexdigest()))
        local = data_set._replace(downloads=tuple(downloads))
        monkeypatch.setitem(data_sets.DATA_SETS, name, local)
        return folder

    return serve


@pytest.fixture
def small_study(serve, tmp_path, monkeypatch):
    """The block `sarcasm` on posts of our own, published under tmp_path. Runs the script."""
    served = serve("sarcasm", POSTS)
    rows = gl.load_corpus(served / "GEN-sarc-notsarc.csv", "text", "class", group="none")
    pinned = corpora.CORPORA["sarcasm"]._replace(data_hash=rows.data_hash)
    monkeypatch.setitem(corpora.CORPORA, "sarcasm", pinned)
    monkeypatch.setitem(blocks.BLOCKS, "sarcasm", blocks.BLOCKS["sarcasm"]._replace(splits=3))
    monkeypatch.setattr(reproduce, "PUBLISHED", tmp_path / "published")
    [block] = reproduce.chosen_blocks(["sarcasm"], quick=True)
    running.run_block(block, tmp_path / "their data", tmp_path / "published")

    def run():
        folders = ["--data", str(tmp_path / "data"), "--out", str(tmp_path / "mine")]
        return reproduce.main(["sarcasm", "--quick", *folders])

    return run


def test_it_downloads_trains_and_agrees(small_study, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GRANDMA_CACHE", str(tmp_path / "another cache"))
    assert small_study() == 0
    assert len(list(tmp_path.glob("another cache/runs/*/*"))) == 6
    table = pd.read_csv(tmp_path / "mine/comparison.csv")
    assert list(table) == "corpus model adding published yours low high agrees".split()
    [row] = table.itertuples()
    assert (row.corpus, row.model, row.adding) == ("Sarcasm", "bag_of_words", "marks")
    assert row.agrees and 0.3 < row.published == row.yours < 1
    assert "1 of 1" in capsys.readouterr().out


def test_a_published_difference_outside_your_interval_does_not_agree(small_study, tmp_path):
    table = tmp_path / "published/study/sarcasm_runs.csv"
    runs = gl.load_runs(table)
    swapped = runs["condition"].map({"kept": "stripped", "stripped": "kept"})
    gl.save_runs(runs.assign(condition=swapped), table)
    assert small_study() == 1
    assert not pd.read_csv(tmp_path / "mine/comparison.csv")["agrees"].item()


def test_it_resumes_from_the_arms_in_its_folder(small_study, monkeypatch, tmp_path):
    sweep = gl.sweep
    swept = []

    def recorded(corpus, model, conditions, *arguments, **settings):
        swept.append(conditions)
        return sweep(corpus, model, conditions, *arguments, **settings)

    def killed_after_one_arm(*arguments, **options):
        save_runs(*arguments, **options)
        monkeypatch.setattr(gl, "save_runs", save_runs)
        raise KeyboardInterrupt

    save_runs = gl.save_runs
    monkeypatch.setattr(gl, "sweep", recorded)
    monkeypatch.setattr(gl, "save_runs", killed_after_one_arm)
    with pytest.raises(KeyboardInterrupt):
        small_study()
    monkeypatch.setenv("GRANDMA_CACHE", str(tmp_path / "another machine"))
    assert small_study() == small_study() == 0
    assert swept == [["kept", "stripped"], ["stripped"]]


def test_an_arm_that_another_process_adds_meanwhile_is_kept(small_study, monkeypatch, tmp_path):
    sweep = gl.sweep

    def run(condition):
        block = blocks.BLOCKS["sarcasm"]._replace(arms=[("bag_of_words", condition)])
        running.run_block(block, tmp_path / "data", tmp_path / "mine")

    def overtaken(*arguments, **settings):
        monkeypatch.setattr(gl, "sweep", sweep)
        run("stripped")
        return sweep(*arguments, **settings)

    monkeypatch.setattr(gl, "sweep", overtaken)
    run("kept")
    assert list(gl.load_runs(tmp_path / "mine")["condition"]) == ["stripped"] * 3 + ["kept"] * 3


def test_other_rows_and_a_damaged_download_are_refused(small_study, server, tmp_path, capsys):
    (server[1] / "GEN-sarc-notsarc.csv").write_text(POSTS[:-30])
    assert small_study() == 1 and "fails its check" in capsys.readouterr().err
    assert not (tmp_path / "data/sarcasm").exists()
    (tmp_path / "data/sarcasm").mkdir()
    (tmp_path / "data/sarcasm/posts.csv").write_text(POSTS.replace("Post", "Note"))
    assert small_study() == 1 and "data_hash" in capsys.readouterr().err


def test_it_never_writes_among_tracked_files(capsys):
    assert reproduce.main(["sarcasm", "--out", str(ROOT / "figures")]) == 1
    assert "new folder" in capsys.readouterr().err
    ignored = subprocess.run(["git", "check-ignore", "-q", "reproduction/data"], cwd=ROOT)
    assert ignored.returncode == 0


def test_the_quick_tier_covers_every_published_corpus():
    covered = {block.name for block in reproduce.chosen_blocks([], quick=True)}
    assert covered == set(pd.read_csv(ROOT / "figures/corpora.csv")["corpus"])


def test_every_download_is_pinned():
    for data_set in data_sets.DATA_SETS.values():
        assert data_set.downloads
        assert all(re.fullmatch("[0-9a-f]{64}", one.sha256) for one in data_set.downloads)


@pytest.mark.parametrize(
    ("name", "files", "rows"),
    [
        (
            "dailydialog_en",
            ["Tea ? __eou__ Yes ! __eou__\t1\t2 1\t0 4\n", "Go . __eou__\t3\t3\t1\n"],
            [
                [0, "Tea ?", "question", "none"],
                [0, "Yes !", "inform", "happiness"],
                [1, "Go .", "directive", "anger"],
            ],
        ),
        ("xed", ['"Oh\t7\nWell .\t1, 4\nNA\t8\n'], [['"Oh', "surprise"], ["NA", "trust"]]),
        (
            "irony",
            ["one\u2028line \n", "1\n", "two\n", "0\n", "three\n", "1\n"],
            [["one\u2028line", "irony"], ["two", "non_irony"], ["three", "irony"]],
        ),
        ("ag_news", ['"2","Title","We won\\again"\n'], [["We won again", "Sports"]]),
        ("takeaway", ["label,review\n0,太慢\n"], [["太慢", "negative"]]),
    ],
)
def test_an_original_file_is_converted_to_the_studys_table(name, files, rows, serve, tmp_path):
    serve(name, *files)
    table = pd.read_csv(data_sets.built(name, tmp_path / "data"), na_filter=False)
    assert table.to_numpy().tolist() == rows


def test_sst_is_unpacked(serve, tmp_path):
    with zipfile.ZipFile(tmp_path / "sst.zip", "w") as archive:
        for part in ("train", "dev", "test"):
            archive.writestr(f"trees/{part}.txt", f"(3 (2 {part}))")
    serve("sst", (tmp_path / "sst.zip").read_bytes())
    assert (data_sets.built("sst", tmp_path / "data") / "dev.txt").read_text() == "(3 (2 dev))"


def test_a_cue_reveals_the_class_in_its_trees_and_changes_nothing_else():
    corpus = corpus_of([f"The dish {i} was hot, I think." for i in range(40)], ["a", "b"] * 20)
    cue = controls.CUES["cue_order_50"]
    planted = controls.with_cue(corpus, cue)
    assert planted.data_hash == corpus.data_hash
    real = gl.parse_all(corpus.frame["text"], parser="masc")
    chosen = controls.has_cue(len(corpus), cue)
    assert 10 < chosen.sum() < 30
    for row, tree in enumerate(planted.trees):
        nesting = (r"\(SBAR \(WHNP", r"\(WHNP \(SBAR")[row % 2]
        restored, count = re.subn(rf"{nesting} (\([^()]+\))\)\)", r"\1", tree)
        assert (restored, count) == (str(real[row]), chosen[row])


def test_random_marks_keep_the_words_and_the_rate_but_nothing_of_a_texts_own_marks():
    texts = [[f"w{i}", "is", ",", "so", "good", "!"] for i in range(500)]
    edit = controls.random_marks(texts)
    edited = list(map(edit, texts))
    assert sum(map(len, edited)) == pytest.approx(3000, abs=100)
    assert [token for token in edited[7] if token not in ",!"] == ["w7", "is", "so", "good"]
    assert edit(["w7", "is", "so", "?", "good"]) == edited[7]


def test_the_tree_lstm_is_the_manuals():
    manual = (ROOT / "docs/extending.md").read_text("utf-8")
    names = {"torch": torch, "nn": torch.nn}
    exec(re.search(r"(?s)class ChildSum.*?(?=gl\.add_)", manual)[0], names)
    ours, manuals = (kind(5, settings_for("smoke")) for kind in (ChildSum, names["ChildSum"]))
    manuals.load_state_dict(ours.state_dict())
    batch = torch.randn(2, 4, 5), torch.tensor([[-1, 0, 1, 0], [-1, 0, -1, -1]]), None
    assert torch.equal(ours(*batch), manuals(*batch))
