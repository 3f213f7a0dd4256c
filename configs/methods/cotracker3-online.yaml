extends: cotracker3
description: CoTracker3, in a sliding window of 16 frames
loader: faunabench.adapters.cotracker3:Online
weights: {file: scaled_online.pth}
needs: {forward_only: true, max_frames: null}
typical_ms: 1200
