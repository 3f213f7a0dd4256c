extends: follow
description: The same as follow, with fewer patches
typical_ms: 35
settings:
  patches: 200
