description: The labelled frames of a YOLO pose folder
default_split: video
