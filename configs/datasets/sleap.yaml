description: The labelled frames of a SLEAP file
default_split: video
