name: xlnet/xlnet-large-cased
