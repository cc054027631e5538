"""Writes a tokenizer and a text for TorchTitan's debug model into the folder tests/assets, where its sources have theirs."""

import json
import random
from pathlib import Path

WORDS = [f"w{number}" for number in range(200)]


def write(path: str, text: str) -> None:
    file = Path("tests/assets", path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def main() -> None:
    vocabulary = {word: number for number, word in enumerate(["<s>", "</s>", "<unk>", *WORDS])}
    model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "<unk>"}
    write("tokenizer/tokenizer.json", json.dumps({"pre_tokenizer": {"type": "Whitespace"}, "model": model}))
    write("tokenizer/tokenizer_config.json", json.dumps({"bos_token": "<s>", "eos_token": "</s>"}))
    # The words count up, so there is something to learn.
    starts = random.Random(1).choices(range(100), k=500)
    write("c4_test/data.json", "".join(json.dumps({"text": " ".join(WORDS[at : at + 100])}) + "\n" for at in starts))


main()
