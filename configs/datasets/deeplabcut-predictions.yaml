description: Videos with DeepLabCut's predictions
default_split: video
