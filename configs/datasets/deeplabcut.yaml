description: The labelled frames of a DeepLabCut or Lightning Pose project
default_split: video
