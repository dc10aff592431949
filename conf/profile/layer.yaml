# The one in profile.layer: 0 is the embedding layer, and -1 the last.
name: layer
