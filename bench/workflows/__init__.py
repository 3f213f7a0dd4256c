"""One public function per command."""

DEFAULT_METHOD = "follow"
