name: albert/albert-large-v2
