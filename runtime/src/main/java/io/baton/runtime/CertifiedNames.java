package io.baton.runtime;

import java.util.List;

/** The names in a certificate that an authority vouches for. */
public record CertifiedNames(List<String> commonNames, List<String> uris) {}
