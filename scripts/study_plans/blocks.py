"""The three plans of docs/study_plan.md. A block is a set of arms on one corpus."""

from itertools import product
from typing import Any, NamedTuple

from grandma_lib.core.hub import MINILM
from study_plans.controls import CUES, Cue
from study_plans.corpora import CORPORA

Arm = tuple[str, str]  # a model and a condition

# The first plan read each text's first 128 words, as the tokenizer's first rules cut them.
FIRST_WORDS: dict[str, Any] = {"max_words": 128, "token_rules": 1}
QUARTER_WIDTH = {"text_size": 64, "tree_size": 32, "fusion_size": 128, "hidden_size": 32}
PAPER_SIZES = FIRST_WORDS | {"dropout": 0.5, "epochs": 10}
NARROW = FIRST_WORDS | QUARTER_WIDTH
WHOLE_TEXTS = NARROW | {"max_words": "all", "token_rules": 2}
FINE_TUNED = NARROW | {"encoder": MINILM, "finetune": True, "epochs": 3}


class Block(NamedTuple):
    """Arms that share a corpus and settings."""

    corpus: str  # a key of CORPORA
    table: str  # where its runs are stored, under figures/ or under the output folder
    arms: list[Arm]
    settings: dict[str, Any] = NARROW  # changes to the paper profile
    splits: int = 10
    variant: str = ""  # tells it from other blocks on the same corpus
    cue: Cue | None = None

    @property
    def name(self) -> str:
        """What the `corpus` column of its runs says."""
        name = CORPORA[self.corpus].name
        return f"{name}, {self.variant}" if self.variant else name


def both_ways(*models: str) -> list[Arm]:
    """Each model, kept and stripped."""
    return list(product(models, ["kept", "stripped"]))


def under(model: str, conditions: str) -> list[Arm]:
    """One model under each of these conditions."""
    return [(model, condition) for condition in conditions.split()]


TEXT_ONLY = both_ways("bag_of_words", "bigru_attn")
WITH_TREE = TEXT_ONLY + both_ways("bigru_attn+tree")
WITH_BERT = WITH_TREE + both_ways("bert", "bert+tree")
FLAT_BERT = under("bert+tree", "flat")  # added to the plan where the tree helped BERT
# The plan calls for these wherever marks help `bigru_attn` on that corpus alone.
FOLLOW_UPS = [
    *under("bigru_attn", "no_exclamation no_question no_comma"),
    *under("bigru_attn+tree", "text_only tree_only"),
]


def _first(key: str, arms: list[Arm]) -> Block:
    return Block(key, f"study/{key}_runs.csv", arms)


FIRST_PLAN = {
    "sst": Block(
        "sst",
        "study/sst_runs.csv",
        [
            *WITH_BERT,
            *both_ways("bigru", "bigru+tree", "sedt_lstm"),
            *under("bigru_attn+tree", "pruned"),
            *FLAT_BERT,
        ],
        PAPER_SIZES,
    ),
    "sst_narrow": Block(
        "sst",
        "study/sst_narrow_runs.csv",
        under(
            "bigru_attn+tree",
            "kept text_only tree_only flat shuffled no_comma no_stop no_tone transcript",
        ),
        variant="narrow",
    ),
    "rotten_tomatoes": _first("rotten_tomatoes", WITH_TREE),
    "critics": _first("critics", WITH_TREE + FOLLOW_UPS),
    "yelp": _first("yelp", TEXT_ONLY),
    "imdb": _first("imdb", TEXT_ONLY),
    "meld": _first(
        "meld", WITH_BERT + under("bigru_attn", "transcript mixed mixed_transcript") + FOLLOW_UPS
    ),
    "sarcasm": _first("sarcasm", WITH_BERT + FOLLOW_UPS),
    "goemotions": _first("goemotions", WITH_BERT + FLAT_BERT + FOLLOW_UPS),
}


def _second(key: str, arms: list[Arm], **fields: Any) -> Block:
    return Block(key, f"study/second/{key}_runs.csv", arms, **fields)


NEW_TASKS = "emotions acts_en acts_de acts_it acts_zh xed irony offensive ag_news takeaway".split()
BY_KIND = under("bag_of_words", "no_exclamation no_question no_comma no_stop")
OTHER_MODELS = both_ways("bigru", "bigru+tree", "sedt_lstm", "bert", "bert+tree")
SECOND_PLAN = {
    **{
        f"{key}_whole": _second(
            key, both_ways("bag_of_words"), settings=WHOLE_TEXTS, variant="whole"
        )
        for key in ("imdb", "yelp")
    },
    **{f"{key}_tree": _second(key, both_ways("bigru_attn+tree")) for key in ("imdb", "yelp")},
    **{key: _second(key, TEXT_ONLY + BY_KIND, settings=WHOLE_TEXTS) for key in NEW_TASKS},
    "fine_tuned": Block(
        "sst",
        "study/second/fine_tuned_runs.csv",
        both_ways("bert", "bert+tree"),
        FINE_TUNED,
        variant="MiniLM",
    ),
    **{
        f"{key}_rest": _second(key, OTHER_MODELS, splits=5)
        for key in ("rotten_tomatoes", "yelp", "imdb")
    },
}

TREE_ENCODERS = ["bigru_attn+tree", "bigru_attn+childsum"]
MARKS_ONLY = [("majority", "kept"), ("bag_of_words", "marks_only")]
THIRD_PLAN = {
    **{
        f"marks_only_{key}": Block(
            key, f"third_plan/marks_only_{key}_runs.csv", MARKS_ONLY, WHOLE_TEXTS, 5, "marks only"
        )
        for key in ("acts_en", "acts_de", "acts_it", "acts_zh", "meld", "sst")
    },
    "tree_encoders": Block(
        "sst",
        "third_plan/tree_encoders_runs.csv",
        both_ways("bigru_attn", *TREE_ENCODERS),
        splits=5,
        variant="tree encoders",
    ),
    **{
        key: Block(
            "sst",
            "third_plan/cues_runs.csv",
            list(product(TREE_ENCODERS, ["kept"])),
            NARROW | {"parser": "given"},
            splits=5,
            variant=cue.name,
            cue=cue,
        )
        for key, cue in CUES.items()
    },
    "plain_recipe": Block(
        "sst",
        "third_plan/plain_recipe_runs.csv",
        both_ways("bigru", "bigru+tree", "bigru_attn", "bigru_attn+tree", "bert", "bert+tree"),
        PAPER_SIZES | {"recipe": "plain"},
        variant="plain recipe",
    ),
    "imdb_all": Block(
        "imdb_all",
        "third_plan/imdb_all_runs.csv",
        both_ways("bigru_attn", "bigru_attn+tree"),
        splits=5,
    ),
    # It is compared with the arms of `imdb_rest`, and so has their corpus name and settings.
    "random_marks": Block(
        "imdb", "third_plan/random_marks_runs.csv", under("bert", "random_marks"), splits=5
    ),
}

BLOCKS = FIRST_PLAN | SECOND_PLAN | THIRD_PLAN
