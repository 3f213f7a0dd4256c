url: https://github.com/facebookresearch/co-tracker
packages: [cotracker]
landmark: predictor.py
