# Needs transformers 4.57, which the extra `transformer-xl` installs.
name: transfo-xl/transfo-xl-wt103
