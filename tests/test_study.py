"""The published study is what its plans say, and what is written of it is what it found."""

import re

import doc_tables
import nbformat
import pandas as pd
import pytest
from conftest import ROOT
from page_tables import study
from page_tables.cells import published
from page_tables.study import contrasts
from study_plans.blocks import BLOCKS, FIRST_PLAN, FOLLOW_UPS, SECOND_PLAN, THIRD_PLAN
from study_plans.comparisons import stored_runs
from study_plans.corpora import CORPORA

import grandma_lib as gl
from grandma_lib.stats.contrasts import THESIS
from grandma_lib.stats.families import SECOND, SIZES

PAGES = {
    path.stem: " ".join(doc_tables.prose(path.read_text("utf-8")).split())
    for path in (ROOT / "README.md", ROOT / "docs/study.md")
}
UNMARKED = ("Good or bad review?", "Other labels")


def primary():
    return contrasts().query("family.str.startswith('primary') and model.str.contains('bigru')")


def marks_on(*tasks):
    corpora = published("corpora")
    return primary().query("adding == 'marks'").merge(corpora[corpora["task"].isin(tasks)])


def main_arms(corpus):
    runs = study.runs()
    return runs[(runs["corpus"] == corpus) & (runs["model"] == "bigru_attn")]


def gaps():
    """On each new task, the quick answer less the network's, in points."""
    tasks = published("06_published_foretold").query("new").set_index("corpus")
    return tasks["quick"] - tasks["network"]


def first_plan_runs():
    return pd.concat(gl.load_runs(ROOT / "figures" / one.table) for one in FIRST_PLAN.values())


def planned_splits(plan):
    return {(block.name, *arm): block.splits for block in plan.values() for arm in block.arms}


def test_the_published_runs_are_those_of_the_plans_and_have_the_pinned_rows():
    runs = stored_runs(ROOT / "figures")
    made = runs.groupby(["corpus", "model", "condition"])["accuracy"].count().to_dict()
    assert planned_splits(FIRST_PLAN | SECOND_PLAN).items() <= made.items()
    assert made.items() <= planned_splits(BLOCKS).items()
    pinned = {(block.name, CORPORA[block.corpus].data_hash) for block in BLOCKS.values()}
    assert set(zip(runs["corpus"], runs["data_hash"], strict=True)) <= pinned


def test_every_prediction_of_the_third_plan_is_about_one_of_its_blocks():
    predicted = published("third_plan_predicted")
    assert set(predicted["corpus"]) == {block.name for block in THIRD_PLAN.values()}


def test_the_follow_ups_ran_exactly_where_marks_help():
    for block in FIRST_PLAN.values():
        if ("bigru_attn", "stripped") in block.arms:
            helps = gl.contrasts(main_arms(block.name))["verdict"].item() == "helps"
            assert helps == set(FOLLOW_UPS).issubset(block.arms), block.name


def test_the_second_plan_leaves_the_first_plans_verdicts_as_they_were():
    alone = gl.contrasts(first_plan_runs(), method="corrected")
    keys = ["corpus", "model", "adding"]
    first = contrasts().query("family in ['primary', 'secondary']")
    assert sorted(first[keys].to_numpy().tolist()) == sorted(alone[keys].to_numpy().tolist())


def test_each_family_has_the_size_that_it_is_adjusted_for():
    table = pd.concat([contrasts(), contrasts(controls=True)])
    assert table["family"].value_counts()[list(SIZES)].to_dict() == SIZES


def test_the_headline_follows_from_the_study():
    assert "It matters when the label is a question or a feeling" in PAGES["README"]
    acts, emotions = marks_on("Is it a question?"), marks_on("Which emotion?")
    for quote, rows in {
        "up to {:.1f} more lines": acts,
        "up to {:.1f} when it must name an emotion": emotions,
        "at most {:.1f} more reviews": marks_on("Good or bad review?"),
    }.items():
        assert quote.format(100 * rows["difference"].max()) in PAGES["README"]
    assert list(acts["verdict"]) == ["helps"] * 4
    assert list(acts.sort_values("difference")["language"][::3]) == ["Chinese", "Italian"]
    assert list(emotions.query("verdict != 'helps'")["corpus"]) == ["DailyDialog emotions"]
    assert list(marks_on(*UNMARKED)["verdict"]) == ["equivalent"] * 8
    assert list(marks_on("Is it ironic?")["verdict"]) == ["inconclusive"] * 2
    trees = primary().query("adding != 'marks'")
    assert set(trees["verdict"]) == {"equivalent"}
    assert set(study.papers_corpora()) <= set(trees["corpus"])


def test_the_one_gain_from_the_marks_of_reviews_is_frozen_berts_on_imdb():
    marks = contrasts().query("adding == 'marks' and corpus in @study.papers_corpora()")
    [gain] = marks.query("verdict == 'helps'").itertuples()
    assert (gain.corpus, gain.model) == ("IMDB", "bert")
    assert gain.difference == marks["difference"].max() and gain.low < 0.01 < gain.high
    assert marks.query("corpus == 'IMDB' and model == 'bert+tree'")["within_margin"].item()
    assert f"{100 * gain.difference:.1f} in a hundred on IMDB's" in PAGES["README"]


def test_the_report_names_the_marks_that_carry_a_gain():
    kinds = contrasts(controls=True).query("adding.str.contains('against no_')")
    carriers = kinds.query("verdict == 'helps'").groupby("adding")["corpus"].agg(set).to_dict()
    assert carriers == {
        "kept, against no_exclamation": {"MELD"},
        "kept, against no_question": {"GoEmotions", *marks_on("Is it a question?")["corpus"]},
    }


def test_the_report_says_which_predictions_held():
    made = study.predicted()
    assert list(made.query("not held")["corpus"]) == ["DailyDialog emotions"]
    assert made["in_range"].all() and (made["model"] == "bigru_attn").sum() == 10
    assert (gaps().filter(like="acts") > 0).all()
    text = PAGES["study"]
    for quote in [
        "Nine of our ten",
        f"on {(gaps().abs() <= 1).sum()} of the {len(gaps())} new tasks",
        f"by up to {gaps().max():.1f} points",
        f"never more than {-gaps().min():.1f} too low",
    ]:
        assert quote in text
        text = text.replace(quote, "")
    assert re.findall(r"\d+\.\d+|\d+%", re.sub(r"95%|arXiv \S+", "", text)) == []


def test_the_table_that_ask_quotes_is_that_of_the_published_runs():
    table = published("06_published_foretold").set_index("corpus")
    network = primary().query("adding == 'marks'").set_index("corpus")
    assert table["network"].to_dict() == pytest.approx((100 * network["difference"]).to_dict())
    counting = study.runs().query("model == 'bag_of_words' and split < 5")
    for corpus, quick in table["quick"].items():
        scores = counting[counting["corpus"] == corpus].groupby("condition")
        means = 100 * scores[network.at[corpus, "score"]].mean()
        assert quick == pytest.approx(means["kept"] - means["stripped"], abs=0.02)


def notebook_quotes():
    """For each notebook, the stretches of its prose that quote a published figure."""
    results = contrasts()
    checks = contrasts(controls=True)
    every = (
        pd.concat([results, checks]).set_index(["corpus", "model", "adding"])["difference"] * 100
    )

    def gain(corpus, adding="marks", model="bigru_attn"):
        return f"{every[corpus, model, adding]:.1f}"

    planned = primary()
    reviews = planned[planned["corpus"].isin(study.papers_corpora())]
    acts = {x: gain(f"DailyDialog acts, {x}") for x in ("Italian", "German", "English", "Chinese")}
    emotions = marks_on("Which emotion?")["difference"] * 100
    plain = gl.contrasts(main_arms("DailyDialog emotions"), score="accuracy")["difference"].item()
    whole = [gain(f"{x}, whole", model="bag_of_words") for x in ("IMDB", "Yelp stars")]
    sarcasm = 100 * results.query("corpus == 'Sarcasm' and verdict == 'helps'")["difference"]
    bert_tree = [gain(corpus, "the tree", "bert+tree") for corpus in ("GoEmotions", "SST")]
    of_bert = checks[checks["model"] == "bert+tree"]
    sst = study.runs().query("corpus == 'SST' and condition == 'kept'")
    accuracy = sst.groupby("model")["accuracy"].mean()
    task = published("addressee_task").query("training_rows == 972 and condition == 'kept'")
    learned = task.query("model not in ['bert', 'bag_of_words']")["accuracy"].min()
    best = published("probe_encoders").query("kind == 'all' and design == 'paraphrase'")["share"]
    loss, left = (
        every["MELD", "bigru_attn", f"kept, against {x}transcript"] for x in ("", "mixed_")
    )

    tuned = results.query("model == 'fine-tuned bert'").iloc[0]

    def most(table, adding):
        return f"{100 * table[table['adding'] == adding]['difference'].max():.1f}"

    return {
        "03_training": [
            f"gets {accuracy['bigru_attn+tree']:.1%} of the test texts right",
            f"no tree gets {accuracy['bigru_attn']:.1%}, counting words gets "
            f"{accuracy['bag_of_words']:.1%}, and frozen BERT gets {accuracy['bert']:.1%}",
        ],
        "05_grandma": [f"at least {learned:.0%} of the test", f"on only {best.max():.0%} of the"],
        "06_study": [
            f"learn {len(published('corpora'))} tasks",
            f"On {(planned['adding'] == 'the tree').sum()} it also learned with a *tree*",
            "It adds {Chinese} to {Italian} points where".format(**acts),
            f"{emotions.min():.1f} to {emotions.max():.1f} where it must name an emotion",
            f"offence it adds at most {most(marks_on(*UNMARKED), 'marks')}",
            f"Its best gain is {most(planned, 'the tree')} points",
            "add {} points on IMDB and {} on Yelp stars".format(*whole),
            "add {Italian} points in Italian, {German} in German, {English} in English and "
            "{Chinese} in Chinese".format(**acts),
            f"gain {acts['English']} points for their acts gain {gain('DailyDialog emotions')} of "
            f"balanced accuracy for their emotions, or {100 * plain:.1f} of plain",
            f"On {(gaps().abs() <= 1).sum()} of the {len(gaps())} new tasks",
            f"too high, by up to {gaps().max():.1f} points",
            f"All {(reviews['verdict'] == 'equivalent').sum()} comparisons on reviews",
            f"reaches above {100 * reviews['high'].max():.1f} points",
            f"exclamation mark adds {gain('MELD', 'kept, against no_exclamation')} points on MELD",
            f"question mark adds {gain('GoEmotions', 'kept, against no_question')} on GoEmotions",
            f"frozen BERT gains {gain('IMDB', model='bert')} points from the marks of IMDB",
            f"marks help frozen BERT, by {gain('IMDB', model='bert')} points",
            f"by {sarcasm.min():.1f} to {sarcasm.max():.1f} points",
            "by {} points on GoEmotions and by {} on SST".format(*bert_tree),
            f"add at most {most(of_bert, 'kept, against flat')} points",
            f"They add {100 * tuned.difference:.1f} points, and the interval runs from just "
            f"below zero to {100 * tuned.high:.1f}.",
            f"there it adds up to {most(planned, 'marks')} points",
        ],
        "07_audit": [f"Of the {loss:.1f} points that are lost, it wins back {loss - left:.1f}."],
    }


def test_the_notebooks_written_conclusions_are_the_published_results():
    for name, quotes in notebook_quotes().items():
        cells = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells
        prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
        for quote in quotes:
            assert quote in prose
            prose = prose.replace(quote, "")
        if name in ("03_training", "06_study", "07_audit"):  # no other figure may stand in them
            assert set(re.findall(r"\d+\.\d+", prose)) <= {"0.05", "0.95"}


def test_the_reports_words_on_other_models_follow_from_the_study():
    assert "In five places, other models show a gain" in PAGES["study"]
    gains = contrasts().query("verdict == 'helps' and not within_margin")
    places = {
        name: set(g[["corpus", "adding"]].itertuples(index=False))
        for name, g in gains.groupby(gains["family"].str.removesuffix(SECOND))
    }
    further = places["secondary"] - places["primary"]
    assert further == {
        ("IMDB", "marks"),
        ("Sarcasm", "marks"),
        ("GoEmotions", "the tree"),
        ("SST", "the tree"),
        ("DailyDialog emotions", "marks"),
    }
    assert set(gains.query("adding == 'the tree'")["model"]) == {"bert+tree"}
    networks = set(gains.query("corpus == 'Sarcasm'")["model"])
    assert networks == {"bigru_attn+tree", "bert", "bert+tree"}
    small = contrasts().query("within_margin").set_index(["corpus", "adding"])["model"]
    unshared = {(*place, model) for place, model in small.items() if place in places["primary"]}
    assert unshared == {("GoEmotions", "marks", "bert"), ("GoEmotions", "marks", "bert+tree")}
    controls = gl.contrasts(study.runs().query("model == 'bert+tree'"), controls=True)
    flat = controls.query("adding == 'kept, against flat'").set_index("corpus")["verdict"]
    assert flat.to_dict() == {"SST": "equivalent", "GoEmotions": "equivalent"}


def test_the_report_names_the_comparisons_on_reviews_that_stay_open():
    assert "Ten further comparisons on reviews stay open" in PAGES["study"]
    unsure = contrasts().query(
        "verdict == 'inconclusive' and corpus not in ['Sarcasm', 'Ironic tweets', 'SST, MiniLM']"
    )
    above_zero = unsure.query("low > 0")
    assert set(above_zero[["corpus", "model", "adding"]].itertuples(index=False)) == {
        ("SST", "sedt_lstm", "marks"),
        ("SST", "bert+tree", "marks"),
        ("Yelp stars", "bert", "marks"),
    }
    around_zero = unsure.query("low < 0 < high").groupby("corpus")["model"]
    assert around_zero.count().to_dict() == {"Rotten Tomatoes": 5, "IMDB": 1}
    assert around_zero.agg(set).to_dict() == {
        "Rotten Tomatoes": {"bigru+tree", "bert+tree"},
        "IMDB": {"sedt_lstm"},
    }
    [against] = unsure.query("high < 0").itertuples()
    assert (against.corpus, against.model, against.adding) == ("IMDB", "bert+tree", THESIS)
    assert len(unsure) == 10


def test_the_report_names_the_runs_whose_training_failed():
    assert "two of the five runs of `sedt_lstm` learned next to nothing" in PAGES["study"]
    runs = study.runs()
    best = runs.groupby(["corpus", "model", "condition"])["accuracy"].transform("max")
    failed = runs[runs["accuracy"] < best - 0.1]
    arms = failed[["corpus", "model", "condition"]].to_numpy().tolist()
    assert arms == [["IMDB", "sedt_lstm", "kept"]] * 2
    assert (failed["accuracy"] < failed["majority"] + 0.05).all()
    others = runs.query("corpus == 'IMDB' and model == 'sedt_lstm' and accuracy > 0.55")
    assert len(others) == 8 and others["accuracy"].max() - others["accuracy"].min() < 0.02


def test_the_reports_words_on_the_fine_tuned_encoder_follow_from_the_study():
    assert "The tree adds nothing that matters to it" in PAGES["study"]
    tuned = contrasts().query("corpus == 'SST, MiniLM' and family.str.startswith('primary')")
    marks, tree, thesis = tuned.itertuples()
    assert list(tuned["verdict"]) == ["inconclusive", "equivalent", "inconclusive"]
    assert -0.001 < marks.low < 0 and marks.high > 0.01
    assert tree.high - tree.difference < 0.008 < thesis.high - thesis.difference
