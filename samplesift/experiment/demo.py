"""The demo: the whole pipeline on bundled real data, and on a few synthetic Chinese writers."""

from pathlib import Path

from samplesift.experiment.config.loading import load_config
from samplesift.experiment.config.schema import Config
from samplesift.experiment.corpus import write_corpus

_DATA = Path(__file__).with_name("demo_data")


def demo_configs(out: Path) -> list[Config]:
    """The configs of the demo's two runs, with the synthetic corpus ready for the second."""
    corpus = out / "chinese" / "corpus"
    write_corpus(corpus, writers=100, classes=500)
    chinese = load_config(_DATA / "chinese.yaml", out=corpus.parent)
    return [
        load_config(_DATA / "demo.yaml", out=out),
        chinese.model_copy(update={"root": chinese.out}),
    ]
