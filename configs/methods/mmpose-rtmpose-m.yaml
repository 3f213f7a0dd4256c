extends: mmpose-simplebaseline-r50
description: RTMPose-m, trained for AP-10K's 17 keypoints
citation: "Jiang et al., RTMPose: Real-Time Multi-Person Pose Estimation based on MMPose, 2023"
trained_on: [AI Challenger, COCO, AP-10K]
weights:
  file: v1/projects/rtmposev1/rtmpose-m_simcc-ap10k_pt-aic-coco_210e-256x256-7a041aa1_20230206.pth
  megabytes: 55
settings:
  config: animal_2d_keypoint/rtmpose/ap10k/rtmpose-m_8xb64-210e_ap10k-256x256.py
typical_ms: 120
