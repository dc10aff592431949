name: albert/albert-xlarge-v2
