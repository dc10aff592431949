# The weights in profile.path: one on each line, the last layer first.
name: file
