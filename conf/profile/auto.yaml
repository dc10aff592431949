# The method's choice, or else the paper's for the task.
name: auto
