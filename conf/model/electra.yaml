name: google/electra-base-discriminator
