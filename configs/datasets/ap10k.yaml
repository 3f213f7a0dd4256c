description: 10,015 stills of 54 species, with APTv2's 17 keypoints; nothing to track
skeleton: aptv2
licence: CC BY 4.0
citation: >-
  Yu, Xu, Zhang and others, AP-10K: A Benchmark for Animal Pose Estimation in the Wild, NeurIPS 2021
default_split: test
by_hand: >-
  In a browser, download ap-10k.zip from
  https://drive.google.com/file/d/1-FNNGcdtAQRehYYkGY1y4wzFNg4iWNad/view and unpack it there, which
  gives ap-10k/annotations/ and ap-10k/data/.
published: {species: 54, families: 23, frames: 10015, keypoints: 17, instances: 13028}
