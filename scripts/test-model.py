"""Fetches SmolLM2-135M-Instruct and writes it as a Q8_0 GGUF. Run through test-model.sh."""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy the weights' type, bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
ARCH = gguf.MODEL_ARCH.LLAMA
QUANTIZATION = gguf.GGMLQuantizationType.Q8_0
SIZES = {
    gguf.Keys.LLM.BLOCK_COUNT: "num_hidden_layers",
    gguf.Keys.LLM.CONTEXT_LENGTH: "max_position_embeddings",
    gguf.Keys.LLM.EMBEDDING_LENGTH: "hidden_size",
    gguf.Keys.LLM.FEED_FORWARD_LENGTH: "intermediate_size",
    gguf.Keys.Attention.HEAD_COUNT: "num_attention_heads",
    gguf.Keys.Attention.HEAD_COUNT_KV: "num_key_value_heads",
}
RATIOS = {
    gguf.Keys.Rope.FREQ_BASE: "rope_theta",
    gguf.Keys.Attention.LAYERNORM_RMS_EPS: "rms_norm_eps",
}


def write_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_name(REPOSITORY.rpartition("/")[2])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    for key, field in SIZES.items():
        writer.add_uint32(key.format(arch=writer.arch), config[field])
    for key, field in RATIOS.items():
        writer.add_float32(key.format(arch=writer.arch), config[field])


def write_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    texts = {index: text for text, index in tokenizer["model"]["vocab"].items()}
    types = [gguf.TokenType.NORMAL] * len(texts)
    for added in tokenizer["added_tokens"]:
        if added["special"]:
            types[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([texts[index] for index in range(len(texts))])
    writer.add_token_types(types)
    # The merges, the ids of the start and end tokens, and the chat template.
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def pair_rotary_rows(
    matrix: NDArray[np.float32], head_size: int
) -> NDArray[np.float32]:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    head, row = np.divmod(np.arange(len(matrix)), head_size)
    order: NDArray[np.intp] = head * head_size + row // 2 + row % 2 * (head_size // 2)
    return matrix[order]


def write_weights(
    writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]
) -> None:
    renames = gguf.TensorNameMap(ARCH, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for source, stored in load_file(folder / "model.safetensors").items():
        kind, name = renames.mapping[source.removesuffix(".weight")]
        values = stored.astype(np.float32)
        if kind in (gguf.MODEL_TENSOR.ATTN_Q, gguf.MODEL_TENSOR.ATTN_K):
            values = pair_rotary_rows(values, head_size)
        if values.ndim == 1:
            writer.add_tensor(f"{name}.weight", values)
        else:
            blocks = gguf.quantize(values, QUANTIZATION)
            writer.add_tensor(f"{name}.weight", blocks, raw_dtype=QUANTIZATION)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="where the downloaded files are kept")
    parser.add_argument("output", type=Path, help="the GGUF to write")
    arguments = parser.parse_args()

    folder = Path(
        snapshot_download(REPOSITORY, allow_patterns=FILES, cache_dir=arguments.cache)
    )
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(arguments.output, gguf.MODEL_ARCH_NAMES[ARCH])
    write_shape(writer, config)
    write_vocabulary(writer, folder)
    write_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
