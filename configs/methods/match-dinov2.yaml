description: Nearest neighbour of each keypoint's DINOv2 feature, frame by frame
kind: feature matcher
loader: faunabench.methods.matching.nearest:NearestNeighbour
licence: Apache-2.0
citation: Promptable Animal Pose Tracking Across Species, ECCV 2026 Workshop on CV4Ecology
requires: [torch]
backbone: dinov2
needs: {single_prompt: true, frames_between: false, optional_boxes: true}
settings: {side: 224, own_box: false}
typical_ms: 25
