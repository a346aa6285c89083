/**
 * The endpoints of the admin port: metrics, status and the live page. Start at {@link
 * dev.weir.admin.AdminService}.
 */
package dev.weir.admin;
