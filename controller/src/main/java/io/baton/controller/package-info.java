/** The controller as a server: its log, its jobs and its API on real sockets, disks and clocks. */
@NullMarked
package io.baton.controller;

import org.jspecify.annotations.NullMarked;
