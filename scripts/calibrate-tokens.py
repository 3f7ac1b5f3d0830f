#!/usr/bin/env python3
"""Fits the token estimate's weights to real tokenizers, or measures the built estimate against them.

    calibrate-tokens.py fit|measure TEXTS TOKENIZERS

TEXTS holds a folder for each group of texts, and a UTF-8 file for each text; the group `schema` holds tool schemas.
TOKENIZERS holds a Hugging Face tokenizer.json for each family, named for its model below, as in gpt-4o.json.
Needs `pip install scipy tokenizers==0.23.3`.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import lsq_linear
from tokenizers import Tokenizer

ROOT = Path(__file__).resolve().parent.parent
WEIGHTS = ROOT / "src-tauri/crates/models/src/tokens/weights.rs"
MODELS = {
    "SMOLLM2": "smollm2",
    "O200K": "gpt-4o",
    "CL100K": "gpt-4",
    "QWEN3_5": "qwen3.5",
    "QWEN3": "qwen3",
    "LLAMA3": "llama3",
    "GEMMA": "gemma3",
    "DEEPSEEK": "deepseek-v4",
    "TEKKEN": "mistral",
    "CLAUDE": "claude-2",
}
# Tokens for one sign. The longest tokens have 128 characters, and no character takes more than its four bytes.
BOUNDS = (1 / 128, 4)
# How hard a schema weight is held to its prose weight, which decides for the signs that the schemas lack.
PULL = 0.02


def estimator(model: str, texts: list[str]) -> list[dict]:
    command = ["cargo", "run", "--quiet", "-p", "reins-models", "--example", "token_shapes"]
    lines = "".join(json.dumps([model, text]) + "\n" for text in texts)
    printed = subprocess.run(command, cwd=ROOT, input=lines, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in printed.splitlines()]


def real_counts(tokenizer: Path, texts: list[str]) -> np.ndarray:
    encodings = Tokenizer.from_file(str(tokenizer)).encode_batch_fast(texts, add_special_tokens=False)
    return np.array([len(encoding) for encoding in encodings])


def solve(rows: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return lsq_linear(rows, wanted, bounds=BOUNDS, method="bvls").x


def fit(groups: np.ndarray, texts: list[str], counts: dict[str, np.ndarray]) -> None:
    """Least squares on each text's relative error, so a group counts by its number of texts."""
    shapes = np.array([line["shape"] for line in estimator("", texts)])
    is_schema, held = groups == "schema", PULL * np.eye(shapes.shape[1])
    source = "//! Written by `scripts/calibrate-tokens.py fit`.\n\nuse super::family::Family;\n"
    for family, real in counts.items():
        rows = shapes / real[:, None]
        prose = solve(rows[~is_schema], np.ones((~is_schema).sum()))
        schema = solve(np.vstack([rows[is_schema], held]), np.concatenate([np.ones(is_schema.sum()), PULL * prose]))
        prose, schema = ([round(weight * 1000) for weight in weights] for weights in (prose, schema))
        source += f"\npub static {family}: Family = Family {{\n    prose: {prose},\n    schema: {schema},\n}};\n"
    WEIGHTS.write_text(source, encoding="utf-8")


def measure(groups: np.ndarray, texts: list[str], counts: dict[str, np.ndarray]) -> None:
    """Each cell is the error of the group's total, then the share of its texts that are within 5%."""
    print("| Texts | " + " | ".join(MODELS.values()) + " |\n|---|" + "--:|" * len(MODELS))
    estimates = {}
    for family, model in MODELS.items():
        lines = zip(estimator(model, texts), groups)
        estimates[family] = np.array([line["schema" if group == "schema" else "prose"] for line, group in lines])
    for group, size in Counter(groups).items():
        cells = []
        for family, real in counts.items():
            estimate, real = estimates[family][groups == group], real[groups == group]
            cells.append(f"{estimate.sum() / real.sum() - 1:+.1%}, {np.mean(abs(estimate / real - 1) <= 0.05):.0%}")
        print(f"| {group} ({size}) | " + " | ".join(cells) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["fit", "measure"])
    parser.add_argument("texts", type=Path)
    parser.add_argument("tokenizers", type=Path)
    arguments = parser.parse_args()
    files = [file for file in sorted(arguments.texts.glob("*/*")) if file.stat().st_size]
    if not files:
        parser.error(f"{arguments.texts} has no texts in its subfolders")
    tokenizers = {family: arguments.tokenizers / f"{model}.json" for family, model in MODELS.items()}
    if missing := [str(file) for file in tokenizers.values() if not file.exists()]:
        parser.error(f"missing tokenizers: {', '.join(missing)}")
    texts = [file.read_text(encoding="utf-8") for file in files]
    counts = {family: real_counts(file, texts) for family, file in tokenizers.items()}
    action = fit if arguments.action == "fit" else measure
    action(np.array([file.parent.name for file in files]), texts, counts)


if __name__ == "__main__":
    main()
