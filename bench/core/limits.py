"""The largest inputs accepted. Anything beyond is refused before work starts."""

MAX_PICTURE_SIDE = 16_384
MAX_FRAMES = 10_000_000
MAX_PROMPT_POINTS = 10_000  # animals × keypoints
MAX_PROMPT_ENTRIES = 10_000_000  # prompted frames × animals × keypoints
MAX_KEYPOINTS = 1_000  # in a dataset's skeleton
MAX_CLIP_LABELS = 100_000_000  # labelled frames × animals × keypoints
MAX_LABEL_BYTES = 2**30
MAX_WORKERS = 1_024
