description: CoTracker3, attending over the whole clip
loader: faunabench.adapters.cotracker3:Offline
upstream: co-tracker
licence: CC BY-NC 4.0 (non-commercial)
citation: >-
  Karaev et al., CoTracker3: Simpler and Better Point Tracking by Pseudo-Labelling Real Videos,
  2024
requires: [torch]
weights: {repository: facebook/cotracker3, file: scaled_offline.pth, megabytes: 102}
trained_on: [Kubric, pseudo-labelled real video]
needs: {later_frames: true, max_frames: 120, full_precision: true}
typical_ms: 600
