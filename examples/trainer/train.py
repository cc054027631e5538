"""Trains a tiny GPT-2 on made-up text with Hugging Face's Trainer, for the job type in TrainerJobFactory.java."""

from typing import Any

import transformers as hf  # type: ignore[import-not-found]

VOCABULARY = 64


class StepLines(hf.TrainerCallback):  # type: ignore[misc]
    """The Trainer's own lines do not say which step they are about."""

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **rest: Any) -> None:
        if "loss" in logs and state.is_local_process_zero:
            print(f"step {state.global_step}: loss {logs['loss']} grad_norm {logs['grad_norm']}")


(arguments,) = hf.HfArgumentParser(hf.TrainingArguments).parse_args_into_dataclasses()
arguments.disable_tqdm = True
hf.set_seed(0)
model = hf.GPT2LMHeadModel(hf.GPT2Config(vocab_size=VOCABULARY, n_positions=32, n_embd=64, n_layer=2, n_head=2))
texts = [[(start + index) % VOCABULARY for index in range(32)] for start in range(1024)]
data = [{"input_ids": text, "labels": text} for text in texts]
hf.Trainer(model=model, args=arguments, train_dataset=data, callbacks=[StepLines()]).train()
