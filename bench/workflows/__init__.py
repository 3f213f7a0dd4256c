"""One public function per command."""

DEFAULT_METHOD = "match-dinov2"
