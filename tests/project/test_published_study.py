"""The published study is what its plans say, and what is written of it is what it found."""

import re

import nbformat
import pandas as pd
import pytest
from publishing import doc_tables, study, summaries
from publishing.cells import published
from publishing.study import contrasts
from study_plans.blocks import BLOCKS, FIRST_PLAN, FOLLOW_UPS, THIRD_PLAN
from study_plans.comparisons import KEYS, stored_runs
from study_plans.corpora import CORPORA

import grandma_lib as gl
from grandma_lib.stats.contrasts import THESIS
from grandma_lib.stats.families import SECOND, SIZES
from tests.support import ROOT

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
    tasks = published("quick_answers").query("new").set_index("corpus")
    return tasks["quick"] - tasks["network"]


def first_plan_runs():
    return pd.concat(gl.load_runs(ROOT / "figures" / one.table) for one in FIRST_PLAN.values())


def planned_splits(plan):
    return {(block.name, *arm): block.splits for block in plan.values() for arm in block.arms}


def test_the_published_runs_are_those_of_the_plans_and_have_the_pinned_rows():
    runs = stored_runs(ROOT / "figures")
    made = runs.groupby(["corpus", "model", "condition"])["accuracy"].count().to_dict()
    assert made == planned_splits(BLOCKS)
    pinned = {(block.name, CORPORA[block.corpus].data_hash) for block in BLOCKS.values()}
    assert set(zip(runs["corpus"], runs["data_hash"], strict=True)) <= pinned


def test_every_prediction_of_the_third_plan_has_its_block_and_its_result():
    predicted = published("third_plan_predicted")
    pd.testing.assert_frame_equal(published("third_plan_results")[predicted.columns], predicted)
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
    acts, emotions = marks_on("Is it a question?"), marks_on("Which emotion?")
    assert list(acts["verdict"]) == ["helps"] * 4
    assert list(acts.sort_values("difference")["language"][::3]) == ["Chinese", "Italian"]
    assert list(emotions.query("verdict != 'helps'")["corpus"]) == ["DailyDialog emotions"]
    assert list(marks_on(*UNMARKED)["verdict"]) == ["equivalent"] * 8
    assert list(marks_on("Is it ironic?")["verdict"]) == ["inconclusive"] * 2
    trees = primary().query("adding != 'marks'")
    assert set(trees["verdict"]) == {"equivalent"} and trees["corpus"].nunique() == 8
    assert set(study.papers_corpora()) <= set(trees["corpus"])


def test_nine_of_the_fifteen_review_comparisons_are_equivalent_by_the_corrected_interval():
    planned = primary()[primary()["corpus"].isin(study.papers_corpora())]
    assert list(planned["verdict"]) == ["equivalent"] * 15
    runs = study.runs()[study.runs()["corpus"].isin(study.papers_corpora())]
    corrected = planned[KEYS].merge(gl.contrasts(runs, method="corrected"))
    assert corrected["verdict"].value_counts().to_dict() == {"equivalent": 9, "inconclusive": 6}


@pytest.mark.parametrize("name", summaries.SUMMARIES)
def test_a_stored_summary_is_that_of_the_published_runs(name):
    expected = summaries.SUMMARIES[name]()
    pd.testing.assert_frame_equal(published(name), expected, check_dtype=False, atol=1e-5)


def test_the_one_gain_from_the_marks_of_reviews_is_frozen_berts_on_imdb():
    marks = contrasts().query("adding == 'marks' and corpus in @study.papers_corpora()")
    [gain] = marks.query("verdict == 'helps'").itertuples()
    assert (gain.corpus, gain.model) == ("IMDB", "bert")
    assert gain.difference == marks["difference"].max() and gain.low < 0.01 < gain.high
    assert marks.query("corpus == 'IMDB' and model == 'bert+tree'")["within_margin"].item()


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
    assert (gaps().abs() <= 1).sum() == 8


def points(corpus, adding="marks", model="bigru_attn"):
    table = pd.concat([contrasts(), contrasts(controls=True)])
    return 100 * table.set_index(KEYS).sort_index().loc[(corpus, model, adding), "difference"]


def span(table):
    """The smallest and the largest difference, in points."""
    return [100 * table["difference"].min(), 100 * table["difference"].max()]


def quoted_figures(page):
    """Each figure with a decimal point that a page's prose should hold, in order."""
    acts, emotions = span(marks_on("Is it a question?")), span(marks_on("Which emotion?"))
    bert = points("IMDB", model="bert")
    bert_tree = [points(corpus, "the tree", "bert+tree") for corpus in ("GoEmotions", "SST")]
    sst = study.runs().query("corpus == 'SST' and condition == 'kept'")
    accuracy = 100 * sst.groupby("model")["accuracy"].mean()
    on_reviews = primary()[primary()["corpus"].isin(study.papers_corpora())]
    plain = gl.contrasts(gl.load_runs(ROOT / "figures" / THIRD_PLAN["plain_recipe"].table))
    plain_marks = 100 * plain.query("adding == 'marks'").set_index("model")["difference"]
    lost, left = (points("MELD", f"kept, against {x}transcript") for x in ("", "mixed_"))
    return {
        "docs/study.md": [
            *acts,
            *emotions,
            *map(abs, span(marks_on(*UNMARKED))),
            gaps().max(),
            -gaps().min(),
            *plain_marks[["bert", "bigru+tree", "bert+tree"]],
            bert,
            *span(contrasts().query("corpus == 'Sarcasm' and verdict == 'helps'")),
            *bert_tree,
            *(1.4, 1.6),  # from the pilot study, whose runs are only in the history
            99.5,  # a lower bound, which another test checks
        ],
        "notebooks/03_training.ipynb": accuracy[
            ["bigru_attn+tree", "bag_of_words", "bigru_attn", "bert"]
        ],
        "notebooks/06_study.ipynb": [
            100 * on_reviews["high"].max(),
            *emotions,
            *acts,
            bert,
            *bert_tree,
            plain_marks["bert"],
            points("MELD", "kept, against no_exclamation"),
            points("GoEmotions", "kept, against no_question"),
        ],
        "notebooks/07_audit.ipynb": [lost, lost - left],
    }[page]


@pytest.mark.parametrize(
    "page",
    [
        "docs/study.md",
        "notebooks/03_training.ipynb",
        "notebooks/06_study.ipynb",
        "notebooks/07_audit.ipynb",
    ],
)
def test_the_figures_in_the_written_conclusions_are_the_published_results(page):
    if page.endswith(".md"):
        prose = doc_tables.prose((ROOT / page).read_text("utf-8"))
    else:
        cells = nbformat.read(ROOT / page, 4).cells
        prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    figures = re.findall(r"(?<![\w./-])\d+\.\d(?![\w.]\w|\d)", prose)
    assert figures == [f"{figure:.1f}" for figure in quoted_figures(page)]


def test_both_encoders_find_the_obvious_cues_and_miss_the_rare_order_cue():
    third = published("third_plan_results").query("part == 'cues'")
    cues = third.query("adding == 'the cue'").groupby("corpus")["verdict"].agg(list)
    assert cues.to_dict() == {
        "SST, label cue in 15%": ["helps"] * 2,
        "SST, order cue in 15%": ["equivalent"] * 2,
        "SST, order cue in 50%": ["helps"] * 2,
    }
    assert third.query("adding == 'the tree'")["verdict"].item() == "equivalent"


def test_the_report_names_the_one_prediction_of_the_third_plan_that_failed():
    results = published("third_plan_results")
    [failed] = results.query("not held").itertuples()
    assert (failed.corpus, failed.model) == ("SST, order cue in 15%", "bigru_attn+childsum")
    assert len(results) == 32


def third_plan_part(part):
    return published("third_plan_results").query("part == @part").set_index(["model", "adding"])


def test_more_data_does_not_make_the_tree_or_the_marks_useful():
    assert list(third_plan_part("more data")["verdict"]) == ["equivalent"] * 3


def test_the_plain_recipe_finds_only_frozen_berts_gain_from_the_marks():
    plain = third_plan_part("plain recipe")
    assert list(plain.query("verdict in ['helps', 'hurts']").index) == [("bert", "marks")]
    gain = plain.loc["bert", "marks"]
    steady = contrasts().query("corpus == 'SST' and model == 'bert'").iloc[0]
    assert gain["low"] < 0.01 < gain["high"] and gain["low"] < steady["high"]
    recurrent = plain.query("model.str.startswith('bigru')")["verdict"]
    assert recurrent.value_counts().to_dict() == {"inconclusive": 5, "equivalent": 1}


def test_random_marks_do_not_recover_frozen_berts_gain():
    verdicts = third_plan_part("random marks").loc["bert", "verdict"].to_dict()
    assert verdicts == {"kept, against random_marks": "helps", "random marks": "equivalent"}


def test_the_facts_that_the_report_quotes_about_the_corpora():
    shares = published("corpus_checks").groupby("measure")["share"].min()
    assert shares["surviving marks"] > 0.995
    assert round(shares["questions with a mark"], 2) == 0.96


def test_the_reports_words_on_other_models_follow_from_the_study():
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
    runs = study.runs()
    best = runs.groupby(["corpus", "model", "condition"])["accuracy"].transform("max")
    failed = runs[runs["accuracy"] < best - 0.1]
    arms = failed[["corpus", "model", "condition"]].to_numpy().tolist()
    assert arms == [["IMDB", "sedt_lstm", "kept"]] * 2
    assert (failed["accuracy"] < failed["majority"] + 0.05).all()
    others = runs.query("corpus == 'IMDB' and model == 'sedt_lstm' and accuracy > 0.55")
    assert len(others) == 8 and others["accuracy"].max() - others["accuracy"].min() < 0.02


def test_the_reports_words_on_the_fine_tuned_encoder_follow_from_the_study():
    tuned = contrasts().query("corpus == 'SST, MiniLM' and family.str.startswith('primary')")
    marks, tree, thesis = tuned.itertuples()
    assert list(tuned["verdict"]) == ["inconclusive", "equivalent", "inconclusive"]
    assert -0.001 < marks.low < 0 and marks.high > 0.01
    assert tree.high - tree.difference < 0.008 < thesis.high - thesis.difference
