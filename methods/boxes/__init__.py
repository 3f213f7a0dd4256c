"""Box trackers, which follow each animal's box from the frame on which it is given."""
