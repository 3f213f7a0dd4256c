"""Procedural clips of walking animals with exact labels, made with numpy and OpenCV alone."""

from faunabench.bench.datasets.synthetic.anatomy import Species
from faunabench.bench.datasets.synthetic.scene import RenderedFrame, render_clip
from faunabench.bench.datasets.synthetic.species import SPECIES

__all__ = ["SPECIES", "RenderedFrame", "Species", "render_clip"]
