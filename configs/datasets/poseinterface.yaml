description: Labelled clips and frames in poseinterface's layout
default_split: video
