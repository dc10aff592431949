name: albert/albert-xxlarge-v2
