url: https://github.com/google-deepmind/tapnet
packages: [tapnet]
landmark: torch/tapir_model.py
pip_names: {tree: dm-tree}
