"""Converts SmolLM2 from Hugging Face's files for llama-server, whose package has no converter. Arguments: FOLDER GGUF."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

folder = Path(sys.argv[1])
config = json.loads((folder / "config.json").read_text())
tokenizer = json.loads((folder / "tokenizer.json").read_text())
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

writer = gguf.GGUFWriter(sys.argv[2], "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_token_merges(tokenizer["model"]["merges"])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_text())["chat_template"])

data = (folder / "model.safetensors").read_bytes()
start = 8 + int.from_bytes(data[:8], "little")
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, place in json.loads(data[8:start]).items():
    if name != "__metadata__":
        first, last = place["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        tensor = (np.frombuffer(data[start + first : start + last], "u2").astype("u4") << 16).view("f4")
        count = heads.get(name.split(".")[-2])
        if count:
            # llama.cpp rotates neighbours, and Hugging Face the two halves of a head.
            tensor = tensor.reshape(count, 2, -1, place["shape"][1]).swapaxes(1, 2)
        tensor = tensor.reshape(place["shape"]).astype("f2" if len(place["shape"]) > 1 else "f4")
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), tensor)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
