package io.baton.controller.model;

import io.baton.doctor.Variants;
import java.util.List;

/**
 * The settings or users of all nodes.
 *
 * @param problems why some nodes are left out
 */
public record Comparison(List<Variants> items, List<String> problems) {}
