description: Keypoint annotations in COCO format
default_split: test
