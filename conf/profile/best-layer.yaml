# The layer that the task's probe scores highest.
name: best-layer
