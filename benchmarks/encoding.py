"""The default encoder, beside sentence-transformers with the same model and threads."""

import sys

import ontokin
from benchmarks.bench import FOLDER, ONTOKIN, abstracts, medians, process, report
from ontokin.files.tables import read_pairs
from ontokin.language.models import DEFAULT_MODEL
from tests.conftest import Site
from tests.inputs import SHARED

PAIR = "A man is playing a violin.", "Someone plays the cello."
SCRIPT = f"""
import sys
from sentence_transformers import SentenceTransformer
a, b = SentenceTransformer({DEFAULT_MODEL!r}).encode(sys.argv[1:], normalize_embeddings=True)
print(a @ b)
"""


def throughput():
    from sentence_transformers import SentenceTransformer

    kb, peer = ontokin.connect(home=FOLDER / "bare"), SentenceTransformer(DEFAULT_MODEL)
    sentences = read_pairs(SHARED / "data/sentences/stsb_en_dev.tsv")["a"]
    # Within the window, since the peer cuts off what is past it.
    fitting = [one["text"] for one in abstracts(150, 80) if len(peer.tokenizer(one["text"]).input_ids) <= 256]
    for kind, texts in (("sentences", sentences), ("abstracts", fitting)):
        times = medians(lambda texts=texts: kb.encode(texts), lambda texts=texts: peer.encode(texts), runs=2)
        cosines = (kb.encode(texts) * peer.encode(texts, normalize_embeddings=True)).sum(1)
        report(
            f"Encode {len(texts):,} {kind}",
            *times,
            f"cosine to its vectors: least {cosines.min():.4f}, mean {cosines.mean():.4f}",
        )


def one_comparison():
    ours = process(ONTOKIN, "compare", *PAIR, site=Site(FOLDER / "bare"))
    report(
        "One `compare`, whole process",
        *medians(ours, process(sys.executable, "-c", SCRIPT, *PAIR, HF_HUB_OFFLINE="1"), runs=2),
    )


JOBS = (throughput, one_comparison)
