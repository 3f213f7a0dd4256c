description: Stills of cats, cows, dogs, horses and sheep, with 20 keypoints; nothing to track
skeleton: animal-pose
licence: No licence is stated; the pictures from PASCAL VOC are under Flickr's terms
citation: >-
  Cao, Tang, Fang, Shen, Lu and Tai, Cross-Domain Adaptation for Animal Pose Estimation, ICCV 2019
by_hand: >-
  In a browser, download Part I from
  https://drive.google.com/drive/folders/1xxm6ZjfsDSmv6C9JvbgiGrmHktrUjV5x and unpack it there, so
  that keypoints.json lies beside images/.
published: {species: 5, frames: 4666, keypoints: 20, instances: 6117}
