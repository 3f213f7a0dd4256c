# Shared by APTv2, APT-36K and AP-10K. Regions follow "Promptable Animal Pose Tracking".
keypoints:
  - {name: left_eye, region: head}
  - {name: right_eye, region: head}
  - {name: nose, region: head}
  - {name: neck, region: central}
  - {name: tail_root, region: central}
  - {name: left_shoulder, region: central}
  - {name: left_elbow, region: limb}
  - {name: left_front_paw, region: limb}
  - {name: right_shoulder, region: central}
  - {name: right_elbow, region: limb}
  - {name: right_front_paw, region: limb}
  - {name: left_hip, region: central}
  - {name: left_knee, region: limb}
  - {name: left_back_paw, region: limb}
  - {name: right_hip, region: central}
  - {name: right_knee, region: limb}
  - {name: right_back_paw, region: limb}
