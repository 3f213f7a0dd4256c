extends: mmpose-simplebaseline-r50
description: SimpleBaseline on ResNet-101, trained for AP-10K's 17 keypoints
weights:
  file: animal/resnet/res101_ap10k_256x256-9edfafb9_20211029.pth
  megabytes: 213
settings:
  config: animal_2d_keypoint/topdown_heatmap/ap10k/td-hm_res101_8xb64-210e_ap10k-256x256.py
typical_ms: 400
