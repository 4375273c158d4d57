package io.baton.node.migrate;

import io.baton.protocol.resp.Reply;
import io.baton.runtime.Endpoint;
import java.util.List;

/**
 * Where MIGRATE sends keys. A link is reused only for an equal destination.
 *
 * @param credentials the arguments of AUTH, or none
 */
public record Destination(Endpoint endpoint, long database, List<Reply.Bulk> credentials) {}
