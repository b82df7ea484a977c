"""Score three language models on the forced-choice probe. Writes figures/probe_choice.csv.

To test another model, copy this file and change MODELS.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import torch
import transformers as hf

import grandma_lib as gl

Question = tuple[str, str, str]  # a sentence, a first paraphrase and a second
Support = Callable[[list[Question]], list[float]]  # how strongly a model backs each first one

PROMPT = """Sentence: {}

Which of these says what the sentence means?
A. {}
B. {}

Answer with A or B."""


def entailment(name: str, commit: str) -> Support:
    """An NLI model's probability that the sentence entails the first paraphrase."""
    tokenizer = hf.AutoTokenizer.from_pretrained(name, revision=commit)
    model = hf.AutoModelForSequenceClassification.from_pretrained(name, revision=commit).float()

    def support(questions: list[Question]) -> list[float]:
        pairs = [(sentence, first) for sentence, first, _ in questions]
        logits = model(**tokenizer(pairs, padding=True, return_tensors="pt")).logits
        return logits.softmax(-1)[:, model.config.label2id["entailment"]].tolist()

    return support


def letter(name: str, commit: str) -> Support:
    """An instruction-tuned model's logit for "A" minus that for "B", as its first token."""
    tokenizer = hf.AutoTokenizer.from_pretrained(name, revision=commit, padding_side="left")
    is_chat = tokenizer.chat_template is not None
    loader = hf.AutoModelForCausalLM if is_chat else hf.AutoModelForSeq2SeqLM
    model = loader.from_pretrained(name, revision=commit).float()
    [a], [b] = tokenizer(["A", "B"], add_special_tokens=False)["input_ids"]

    def support(questions: list[Question]) -> list[float]:
        prompts = [PROMPT.format(*question) for question in questions]
        if is_chat:
            chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
            inputs: Any = tokenizer.apply_chat_template(
                chats, add_generation_prompt=True, padding=True, return_tensors="pt"
            )
        else:
            inputs = tokenizer(prompts, padding=True, return_tensors="pt")
        [logits] = model.generate(
            **inputs, max_new_tokens=1, output_logits=True, return_dict_in_generate=True
        ).logits
        return (logits[:, a] - logits[:, b]).tolist()

    return support


def chooser(support: Support) -> Callable[[list[Question]], list[int]]:
    """Choose the paraphrase that gets more support when it comes first.

    The probe asks in both orders, so this cancels a model's preference for the letter A or B.
    """
    known: dict[Question, float] = {}

    def choose(questions: list[Question]) -> list[int]:
        new = sorted(set(questions) - set(known), key=lambda parts: (len("".join(parts)), parts))
        for start in range(0, len(new), 16):
            batch = new[start : start + 16]
            with torch.inference_mode():
                known.update(zip(batch, support(batch), strict=True))
        return [int(known[text, two, one] > known[text, one, two]) for text, one, two in questions]

    return choose


MODELS = [
    (entailment, "facebook/bart-large-mnli", "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce"),
    (letter, "google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"),
    (letter, "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"),
]

if __name__ == "__main__":
    tables = []
    for method, name, commit in MODELS:
        choose = chooser(method(name, commit))
        table = pd.concat(gl.probe_choice(choose, by_kind=by_kind) for by_kind in (False, True))
        tables.append(table.assign(model=name.rpartition("/")[2]))
        print(tables[-1].round(3).to_string(index=False), flush=True)
    scores = pd.concat(tables).round(4)
    scores.to_csv(Path(__file__).parents[2] / "figures/probe_choice.csv", index=False)
