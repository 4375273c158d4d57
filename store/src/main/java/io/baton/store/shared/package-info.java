/**
 * Long strings whose pages a key, a request, a reply and the write stream can all hold without
 * copying, and buffers that have such strings between their bytes.
 */
@NullMarked
package io.baton.store.shared;

import org.jspecify.annotations.NullMarked;
