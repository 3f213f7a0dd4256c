description: The labelled frames of a DeepLabCut project
