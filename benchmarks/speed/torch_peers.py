"""The peers that run in torch. Prints the wall and CPU seconds of the forward passes alone, without start-up.

python -m benchmarks.speed.torch_peers FASTA THREADS s4pred|metapredict
python -m benchmarks.speed.torch_peers FASTA THREADS esm2-35m bfloat16
"""

import re
import sys
import time
from collections.abc import Callable

import torch

import ssp
from ssp.encoders.esm_weights import CHECKPOINTS


def s4pred_shape(sequences: list[str]) -> Callable[[], object]:
    """S4PRED's five bidirectional GRUs with random weights, given one full batch with no padding."""
    embedding, output = torch.nn.Embedding(22, 128), torch.nn.Linear(2048, 3)
    body = torch.nn.GRU(128, 1024, num_layers=3, bidirectional=True, batch_first=True)
    letters = torch.randint(21, (len(sequences), sum(map(len, sequences)) // len(sequences)))
    return lambda: [output(body(embedding(letters))[0]).log_softmax(dim=2) for _ in range(5)]


def metapredict_disorder(sequences: list[str]) -> Callable[[], object]:
    """It takes only the 20 amino acids."""
    import metapredict

    standard = [re.sub("[XBZJUO]", "A", sequence) for sequence in sequences]
    return lambda: metapredict.predict_disorder(standard, device="cpu", show_progress_bar=False)


def bare_esm(sequences: list[str], name: str, precision: str) -> Callable[[], object]:
    """The encoder in transformers, on length-sorted batches of 8."""
    import transformers

    repository, revision = CHECKPOINTS[name][:2]
    options = {"revision": revision, "add_pooling_layer": False, "dtype": getattr(torch, precision)}
    network = transformers.EsmModel.from_pretrained(repository, **options).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(repository, revision=revision)
    ordered = sorted(sequences, key=len)
    batches = [
        tokenizer(ordered[start : start + 8], padding=True, return_tensors="pt") for start in range(0, len(ordered), 8)
    ]
    return lambda: [network(**batch).last_hidden_state.shape for batch in batches]


@torch.inference_mode()
def main(fasta: str, threads: str, name: str, precision: str = "float32") -> None:
    torch.set_num_threads(int(threads))
    sequences = [protein.sequence for protein in ssp.read_fasta(fasta)]
    named = {"s4pred": s4pred_shape, "metapredict": metapredict_disorder}
    run = named[name](sequences) if name in named else bare_esm(sequences, name, precision)
    wall, cpu = time.perf_counter(), time.process_time()
    run()
    print(time.perf_counter() - wall, time.process_time() - cpu)


if __name__ == "__main__":
    main(*sys.argv[1:])
