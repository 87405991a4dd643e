"""Run the three LLM workflows end to end against a real llama.cpp server. `make llama` sets that up.

    python benchmarks/annotate_llama.py PATH/TO/llama-server

The model has 135M parameters, so this proves the protocol and says nothing of accuracy.
"""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import httpx
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download

from kgrec import KnowledgeGraph
from kgrec.demo import load_demo

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONVERTED = Path(__file__).parents[1] / "build" / "smollm2.gguf"
WORKFLOWS = ("concept_lexical", "concept_embedding", "rag")
TEXTS = ("She has seizures and a small head.", "fever with a rash")


def convert(target: Path) -> None:
    """From the published safetensors to the format that llama.cpp reads."""
    config, tokenizer, settings = (
        json.loads(Path(hf_hub_download(MODEL, f"{name}.json")).read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    words = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(words)
    writer.add_token_types([gguf.TokenType["CONTROL" if word in special else "NORMAL"] for word in words])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(settings["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in safetensors.deserialize(
        Path(hf_hub_download(MODEL, "model.safetensors")).read_bytes()
    ):
        bfloat16 = np.frombuffer(tensor["data"], np.uint16)
        weights = (bfloat16.astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbouring rows, not a head's halves.
            weights = (
                weights.reshape(-1, 2, head // 2, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
            )
        packed = weights.astype(np.float16) if weights.ndim == 2 else weights
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), packed)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.rename(target)


@contextmanager
def serving(program: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--offline --host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --temp 0 --log-disable"
    with subprocess.Popen([program, "--model", CONVERTED, *options.split()]) as server:
        try:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                        yield f"http://127.0.0.1:{port}/v1"
                        return
                time.sleep(0.2)
            sys.exit("llama-server did not start.")
        finally:
            server.terminate()


def annotate(folder: Path, url: str, workflow: str) -> list[dict]:
    """The command fails if any row does."""
    command = f"-m kgrec annotate texts.csv --store store --ontology hp --workflow {workflow} --json"
    settings = {"KGREC_LLM_URL": url, "KGREC_LLM_MODEL": MODEL, "KGREC_LLM_CONCURRENCY": "1"}
    given = os.environ | settings | {"KGREC_LLM_TIMEOUT": "600", "KGREC_LLM_KEY": ""}
    return json.loads(subprocess.check_output([sys.executable, *command.split()], cwd=folder, env=given))


def main(program: str) -> None:
    if not CONVERTED.exists():
        CONVERTED.parent.mkdir(exist_ok=True)
        convert(CONVERTED)
    with TemporaryDirectory() as name:
        folder = Path(name)
        with KnowledgeGraph(folder / "store") as graph:
            load_demo(graph)
        (folder / "texts.csv").write_text("\n".join(("text", *TEXTS)))
        with serving(program) as url:
            found = {workflow: annotate(folder, url, workflow) for workflow in WORKFLOWS}
        for workflow, rows in found.items():
            for row in rows:
                labels = ", ".join(match["term"]["label"] for match in row["terms"])
                print(f"| {workflow.upper()} | {row['text']} | {labels} |")
            assert any(row["terms"] for row in rows), f"{workflow} found no term at all."
            assert annotate(folder, url, workflow) == rows, "With the server gone, the cache should answer."


if __name__ == "__main__":
    main(*sys.argv[1:])
