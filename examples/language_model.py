"""A language model as a player. It needs `pip install transformers`, and downloads 300 MB.

inarow audit text:language_model:reply --max-calls 1000 --answers runs/flan.jsonl
"""

from functools import cache

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MODEL = "google/flan-t5-small"


@cache
def loaded():
    return AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)


def reply(prompt):
    tokenizer, model = loaded()
    tokens = model.generate(**tokenizer(prompt, return_tensors="pt"), max_new_tokens=12)
    return tokenizer.decode(tokens[0], skip_special_tokens=True)
