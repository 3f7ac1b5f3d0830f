"""Writes the models that the tests run. Run through test-model.sh."""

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
    # Always the likeliest token, so that a test gets the same reply each time.
    writer.add_sampling_temp(0.0)


def pair_rotary_rows(matrix: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    head, row = np.divmod(np.arange(len(matrix)), head_size)
    order: NDArray[np.intp] = head * head_size + row // 2 + row % 2 * (head_size // 2)
    return matrix[order]


def write_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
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


def write_hybrid(writer: gguf.GGUFWriter, vocabulary_size: int) -> None:
    """Qwen3.5's architecture, one recurrent layer and one of attention, with random weights."""
    width, head = 64, 32
    writer.add_block_count(2)
    writer.add_full_attention_interval(2)
    writer.add_context_length(2048)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(width)
    writer.add_head_count(2)
    writer.add_head_count_kv(2)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_rope_dimension_sections([8, 4, 4, 0])
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_inner_size(width)
    writer.add_ssm_state_size(head)
    writer.add_ssm_time_step_rank(2)
    writer.add_ssm_group_count(2)

    square = (width, width)
    both = {"attn_norm": (width,), "post_attention_norm": (width,)}
    feed_forward = dict.fromkeys(["ffn_gate", "ffn_up", "ffn_down"], square)
    recurrent: dict[str, tuple[int, ...]] = {
        "attn_qkv": (3 * width, width),
        "ssm_conv1d": (3 * width, 4),
        "ssm_norm": (head,),
        **dict.fromkeys(["ssm_alpha", "ssm_beta"], (2, width)),
        **dict.fromkeys(["attn_gate", "ssm_out"], square),
    }
    attention: dict[str, tuple[int, ...]] = {
        "attn_q": (2 * width, width),
        **dict.fromkeys(["attn_q_norm", "attn_k_norm"], (head,)),
        **dict.fromkeys(["attn_k", "attn_v", "attn_output"], square),
    }
    shapes = {"token_embd": (vocabulary_size, width), "output_norm": (width,)}
    for layer, own in enumerate([recurrent, attention]):
        for name, shape in {**both, **feed_forward, **own}.items():
            shapes[f"blk.{layer}.{name}"] = shape
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        values = np.ones(shape) if len(shape) == 1 else random.normal(0, 0.1, shape)
        writer.add_tensor(f"{name}.weight", values.astype(np.float32))
    # A slow decay, so that the reply depends on all that the recurrent layer has read.
    writer.add_tensor("blk.0.ssm_a", np.full(2, -0.001, np.float32))
    writer.add_tensor("blk.0.ssm_dt.bias", np.zeros(2, np.float32))
    # Few tokens can win, so that rounding does not decide among them.
    output = np.zeros((vocabulary_size, width), np.float32)
    output[1000:1032] = random.normal(0, 1, (32, width))
    writer.add_tensor("output.weight", output)


def finish(writer: gguf.GGUFWriter, folder: Path) -> None:
    write_vocabulary(writer, folder)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="where the downloaded files are kept")
    parser.add_argument("model", type=Path, help="where to write SmolLM2, as Q8_0")
    parser.add_argument("hybrid", type=Path, help="where to write the hybrid model")
    arguments = parser.parse_args()

    download = snapshot_download(REPOSITORY, allow_patterns=FILES, cache_dir=arguments.cache)
    folder = Path(download)
    config = json.loads((folder / "config.json").read_bytes())

    model = gguf.GGUFWriter(arguments.model, gguf.MODEL_ARCH_NAMES[ARCH])
    write_shape(model, config)
    write_weights(model, folder, config)
    finish(model, folder)

    hybrid = gguf.GGUFWriter(arguments.hybrid, "qwen35")
    write_hybrid(hybrid, config["vocab_size"])
    finish(hybrid, folder)


if __name__ == "__main__":
    main()
